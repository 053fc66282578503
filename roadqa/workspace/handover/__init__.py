"""A whole project as one zip, which another RoadQA can import. docs/handover.md has the format."""
