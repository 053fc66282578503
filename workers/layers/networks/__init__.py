"""The paper's window classifiers, and their training."""
