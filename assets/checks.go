package assets

import _ "embed"

// Checks holds the lists that say what a check may touch, and when its setup runs again.
//
//go:embed checks.yaml
var Checks string
