"""What any program needs, and no lesson teaches: settings, secrets, storage, progress and Markdown."""
