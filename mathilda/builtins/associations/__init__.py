"""Associations"""
