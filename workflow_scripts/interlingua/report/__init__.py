"""Tables, figures and the report page. Evaluations say what goes into them; none is known here by name."""
