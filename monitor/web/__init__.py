"""The dashboard and the HTTP API, which `app.create_app` puts together."""
