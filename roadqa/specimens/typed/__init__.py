"""Sand patch and pendulum readings that are typed in, on a page or through the API."""
