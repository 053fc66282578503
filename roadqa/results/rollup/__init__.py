"""A packed copy of the current measurements, at every scale along the road.

A cell is one measurement, or the measurements of one test in one bin of 2**level metres. Cells
keep all that can be filtered on, so a filter costs nothing extra. They are stored in blocks of a
few hundred, so a tile or a strip chart reads hundreds of rows however many measurements it shows.
"""
