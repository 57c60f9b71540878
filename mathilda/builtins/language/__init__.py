"""The language"""
