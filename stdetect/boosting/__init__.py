"""AdaBoost over Fisher-discriminant weak learners. Arrays in, arrays out."""
