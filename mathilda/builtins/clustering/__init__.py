"""Clustering"""
