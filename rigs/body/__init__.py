"""The built-in characters' skins, made from `characters/<species>/body.toml` with numpy alone."""
