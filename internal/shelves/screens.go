package shelves

import "sync"

// openKiosks counts the kiosk streams that each caller has open.
type openKiosks struct {
	mutex    sync.Mutex
	byCaller map[string]int
}

func (o *openKiosks) add(caller string, change int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.byCaller == nil {
		o.byCaller = map[string]int{}
	}
	o.byCaller[caller] += change
	if o.byCaller[caller] == 0 {
		delete(o.byCaller, caller)
	}
}

// ShowsKiosk reports whether the screen with an id is following a kiosk's stream now.
func (s *Service) ShowsKiosk(screen string) bool {
	s.kiosks.mutex.Lock()
	defer s.kiosks.mutex.Unlock()
	return s.kiosks.byCaller[screen] > 0
}
