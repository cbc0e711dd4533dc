"""Other people's software that allot works with."""
