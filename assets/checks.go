package assets

import _ "embed"

// Checks holds the lists that say what a check may touch, and when its setup runs again.
//
//go:embed checks.yaml
var Checks string

// Risks holds the patterns by which work is found to be risky.
//
//go:embed risks.yaml
var Risks string
