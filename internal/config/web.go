package config

// Web is the [web] table.
type Web struct{}

func defaultWeb() Web { return Web{} }

func (w Web) check() error { return nil }
