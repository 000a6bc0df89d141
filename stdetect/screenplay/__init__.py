"""Find actions in a screenplay, and time them by the subtitles."""
