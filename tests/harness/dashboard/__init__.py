"""What `allot web` serves, as a browser, a script and Prometheus read it."""
