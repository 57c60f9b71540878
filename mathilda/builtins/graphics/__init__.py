"""Graphics"""
