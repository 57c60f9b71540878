"""Strings and output"""
