-- Illustrative. Data is the same for every CPU type, and needs no toolchain.
whatis("Description: Reference data sets")
setenv("REFERENCE_DATA", "/data/reference/2024")
