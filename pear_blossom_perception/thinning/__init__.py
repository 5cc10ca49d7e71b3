"""From row load to a spindle speed, and the rules that keep it at zero."""
