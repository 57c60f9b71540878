"""Statistics and random numbers"""
