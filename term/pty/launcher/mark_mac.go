//go:build darwin || likemac

package launcher

// SetMark does nothing: on macOS a tree is known by session and descent alone.
func SetMark(uint64) {}
