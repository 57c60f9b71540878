"""Functional programming"""
