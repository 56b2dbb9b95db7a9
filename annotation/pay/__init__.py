"""Paying people through Prolific: studies, decisions and bonuses, all within a cap.

The researcher's actions only record what is wanted. `sync` then brings Prolific into line, and can
be run at any moment and any number of times.
"""
