package store

// StopFlushing takes durability away, to show that the power-cut test notices.
func (s *Store) StopFlushing() error { return s.writer.exec("PRAGMA synchronous = OFF") }
