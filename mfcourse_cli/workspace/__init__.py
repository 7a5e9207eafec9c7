"""Students' copies of the lessons: creating, scanning, merging and updating them."""
