"""From marked errors to concepts, triples and blind spots (Scalpel-HS), with their evidence."""
