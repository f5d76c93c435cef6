package server

// parts start in this order and stop in the reverse.
var parts = []part{startScore, startPanes, startAgents, startJobs, startRules, startMount, startAnnouncing, restorePanes, startEffects}
