"""Vectors and matrices"""
