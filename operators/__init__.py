"""What an animator clicks: each operator reads its properties, calls the api and reports."""
