"""The forms in which a reply can give its answer, one a file. Each is taken apart into `Field`s."""
