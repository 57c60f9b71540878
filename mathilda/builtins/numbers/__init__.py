"""Numbers"""
