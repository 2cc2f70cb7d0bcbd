package devices

import (
	"context"
	"math"
	"time"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// A test or a wave hides shoppers' lifts too, so one that its installer has left ends soon.
const (
	testLength = 3 * time.Minute
	waveLength = 2 * time.Minute
)

func (s *Service) detectionRoutes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/detection", web.RoleAdmin,
			"How each shelf detects a lift, its read rate, and what would improve that", s.listDetection),
		httpapi.JSON("POST /api/v1/shelves/{id}/test", web.RoleAdmin,
			"Count and time a shelf's lifts for three minutes, in which they make no events", s.startTest),
		httpapi.JSON("GET /api/v1/shelves/{id}/test", web.RoleAdmin, "A shelf's running or latest test", s.getTest),
		httpapi.JSON("DELETE /api/v1/shelves/{id}/test", web.RoleAdmin, "End a shelf's test", s.endTest),
		httpapi.JSON("PUT /api/v1/wave", web.RoleAdmin,
			"Let a tag be waved at any antenna: for two minutes no read makes stock or events", s.startWave),
		httpapi.Command("DELETE /api/v1/wave", web.RoleAdmin, "End the time for waving", s.endWave),
	}
}

type shelfDetection struct {
	ID             string          `json:"id"`
	Antennas       []string        `json:"antennas"`
	Known          bool            `json:"known" doc:"False while the shelf cannot be seen; the rest is then the last known"`
	Testing        bool            `json:"testing"`
	Method         events.Method   `json:"method,omitempty" doc:"movement, leaving or weight; none with nothing to judge by"`
	ReadsPerSecond float64         `json:"reads_per_second" doc:"Of its median tag, or its slowest scale"`
	MovementShare  float64         `json:"movement_share" doc:"The share of its items whose movement it can see"`
	Advice         []events.Advice `json:"advice" doc:"What would help most comes first"`
}

type detectionList struct {
	Shelves []shelfDetection `json:"shelves"`
}

func (s *Service) listDetection(context.Context, httpapi.None) (detectionList, error) {
	list := detectionList{Shelves: []shelfDetection{}}
	for _, d := range s.pipeline.Detections() {
		list.Shelves = append(list.Shelves, shelfDetection{
			ID:             d.Shelf,
			Antennas:       append([]string{}, d.Antennas...),
			Known:          d.Known,
			Testing:        d.Testing,
			Method:         d.Method,
			ReadsPerSecond: math.Round(10*d.ReadsPerSecond) / 10,
			MovementShare:  d.MovementShare,
			Advice:         append([]events.Advice{}, d.Advice...),
		})
	}
	return list, nil
}

type shelfInput struct {
	ID string `path:"id" doc:"Write a slash as %2F"`
}

type shelfTest struct {
	Running bool        `json:"running"`
	Until   events.Time `json:"until" doc:"When it ends, or ended"`
	Lifts   []testLift  `json:"lifts" doc:"Oldest first, up to 100"`
	Nudges  int         `json:"nudges" doc:"Lifts that were retracted"`
}

type testLift struct {
	Tag     string        `json:"tag,omitempty"`
	Method  events.Method `json:"method"`
	DelayMS int64         `json:"delay_ms" doc:"From the first sign of the lift in the reads to the verdict"`
	Back    bool          `json:"back" doc:"Whether it was seen to be put back"`
}

func (s *Service) startTest(ctx context.Context, in shelfInput) (shelfTest, error) {
	if !s.pipeline.StartTest(in.ID, testLength) {
		return shelfTest{}, fault.New(fault.NotFound, "nothing_to_test", "no shelf with an antenna is called %.80q", in.ID).
			WithFix("put an antenna on it first")
	}
	return s.getTest(ctx, in)
}

func (s *Service) endTest(ctx context.Context, in shelfInput) (shelfTest, error) {
	s.pipeline.EndTest(in.ID)
	return s.getTest(ctx, in)
}

func (s *Service) getTest(_ context.Context, in shelfInput) (shelfTest, error) {
	test, found := s.pipeline.Test(in.ID)
	if !found {
		return shelfTest{}, fault.New(fault.NotFound, "no_test", "%.80q has had no test since shelfd started", in.ID).
			WithFix("start one")
	}
	answer := shelfTest{Running: test.Running, Until: events.Time{Time: test.Until}, Lifts: []testLift{}, Nudges: test.Nudges}
	for _, lift := range test.Lifts {
		answer.Lifts = append(answer.Lifts, testLift{lift.Tag, lift.By, lift.Delay.Milliseconds(), lift.Back})
	}
	return answer, nil
}

type wave struct {
	Seconds float64 `json:"seconds" doc:"How long it lasts unless it is ended or asked for again"`
}

func (s *Service) startWave(context.Context, httpapi.None) (wave, error) {
	s.pipeline.StartWave(waveLength)
	return wave{waveLength.Seconds()}, nil
}

func (s *Service) endWave(context.Context, httpapi.None) error {
	s.pipeline.EndWave()
	return nil
}
