"""Distances"""
