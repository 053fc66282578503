"""The two networks. Each gives a patch's relief, and features from which its depth is read."""
