"""The workbench: a local server, and the page in which networks are built, learned and proved.

The page (`scripts/`) holds all of the user's work, and sends what a job needs with each request.
The server (`server`, `guard`) only passes requests on to worker processes (`lanes`, `worker`),
which run the functions in `jobs/`. So a job is cancelled by ending its process, and a server that
is lost takes nothing with it.
"""
