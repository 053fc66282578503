"""The project's map page, and the roads that every map in RoadQA draws."""
