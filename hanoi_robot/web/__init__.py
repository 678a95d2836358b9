"""The web stack that every served page shares: FastAPI, on uvicorn, on a thread of its own.

Make an application with `app.create_app`, take a port with `server.listen`, and answer requests
inside `server.serving`.
"""
