"""The pages and API of tests: their list, their evidence, and what people do to them."""
