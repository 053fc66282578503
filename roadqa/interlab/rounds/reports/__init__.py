"""Each report is one document, which is shown as a page and written as a PDF."""
