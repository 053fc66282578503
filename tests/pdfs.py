import pypdfium2


def pages_of(pdf):
    """Each page's text, without the marks at which long words may break."""
    pages = pypdfium2.PdfDocument(pdf)
    return [page.get_textpage().get_text_bounded().replace("\u200b", "") for page in pages]


def text_of(pdf):
    return " ".join(" ".join(pages_of(pdf)).split())
