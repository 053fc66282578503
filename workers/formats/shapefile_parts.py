"""The files that lie beside a Shapefile's .shp, under the same stem."""

COMPANIONS = (".shx", ".dbf", ".prj", ".cpg")
# Indexes, styles and metadata that GIS programs add, and that nothing here reads.
LEFTOVERS = (".sbn", ".sbx", ".qix", ".qpj", ".qmd", ".qml", ".fix", ".shp.xml")
