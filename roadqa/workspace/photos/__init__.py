"""The Photos page, with the frame to print, and each batch of photos with its sets."""
