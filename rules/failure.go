package rules

import "time"

// failureShown is how long a script's failure stays on show, however well the script runs meanwhile.
const failureShown = time.Minute

// A failure is how a file's script last went wrong.
type failure struct {
	text string
	at   time.Time
}

// noteRun records how a script went, and reports whether that changes what is shown.
func (f *file) noteRun(err error, now func() time.Time) (changed bool) {
	if err != nil {
		old := f.failure.Swap(&failure{err.Error(), now()})
		return old == nil || old.text != err.Error()
	}
	old := f.failure.Load()
	return old != nil && now().Sub(old.at) > failureShown && f.failure.CompareAndSwap(old, nil)
}
