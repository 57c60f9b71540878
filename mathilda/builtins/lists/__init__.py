"""Lists"""
