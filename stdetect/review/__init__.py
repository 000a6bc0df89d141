"""Pages for looking at hits: the reports, and the page that confirms, rejects and labels."""
