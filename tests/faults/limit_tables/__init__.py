"""Each stated limit, and how to reach it. test_limits.py tries them."""
