package shelves

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

// The shelves of wholeShop, in the order of events.Roles.
const (
	floor = iota + 1
	display
	stockroom
	fittingRoom
	exit
	desk
)

// wholeShop has two phones on a shelf that is planned for them.
func wholeShop(t *testing.T) *shop {
	s := newShop(t, desk, events.Roles()...)
	s.stock(floor, phone, "phone1", "phone2")
	require.NoError(t, s.TakePlan(t.Context(), "s1"))
	return s
}

func (s *shop) carry(from, to int, tags ...string) {
	s.lift(from, tags...)
	s.put(to, tags...)
}

func TestATryOnIsNoTaskUntilTheItemHasLainAWhile(t *testing.T) {
	s := wholeShop(t)
	s.stock(stockroom, cover, "cover1")
	s.carry(floor, fittingRoom, "phone1")
	s.carry(stockroom, fittingRoom, "cover1")
	s.pass(missingAfter - time.Minute)
	s.open(s.archive)
	require.Empty(t, s.tasks())
	require.Equal(t, 1, s.firstShelf().Stock[0].Trying)

	s.pass(time.Minute)
	require.Equal(t, []string{"misplaced 1 phone at s4 to s1", "misplaced 1 cover at s4 to s3"}, s.tasks())
	s.lift(fittingRoom, "phone1", "cover1")
	require.Empty(t, s.tasks())
	s.put(stockroom, "cover1")
	s.sell("phone1")
	require.Equal(t, []string{"refill 1 phone at s1"}, s.tasks())
}

func TestOnlyAFittingRoomsOwnKioskShowsWhatWasBroughtIn(t *testing.T) {
	s := wholeShop(t)
	s.stock(stockroom, cover, "cover1", "cover2")
	s.lift(stockroom, "cover1")
	s.carry(floor, fittingRoom, "phone1")
	require.Empty(t, s.held())
	require.Equal(t, []string{"Aster 5"}, offered(s.scene(everywhere).Featured))

	inRoom := func(shelf string) bool { return shelf == "s4" }
	own := &kiosk{service: s.Service, audience: Audience{Watches: inRoom, Sees: everywhere, Chosen: []string{"s4"}}}
	s.pass(5 * time.Minute)
	scene, err := own.look(t.Context())
	require.NoError(t, err)
	require.Len(t, scene.Held, 1)
	require.Equal(t, "Aster 5", scene.Held[0].Name)

	s.lift(fittingRoom, "phone1")
	scene, err = own.look(t.Context())
	require.NoError(t, err)
	require.Empty(t, scene.Held)
	require.Empty(t, s.held())
}

func TestARefillSaysWhereToFetchFrom(t *testing.T) {
	s := wholeShop(t)
	s.stock(stockroom, phone, "phone3")
	s.stock(display, phone, "demo")
	s.sell("phone1")
	require.Equal(t, []string{"refill 1 phone at s1"}, s.tasks())
	want := Supply{FetchFrom: []Place{{Shelf: ShelfName{"s3", "Shelf 3"}, Known: true, Quantity: 1}}}
	require.Equal(t, want, s.todo().Tasks[0].Supply)

	s.sell("phone3")
	require.True(t, s.todo().Tasks[0].NoneInStockroom)
	require.False(t, s.todo().Tasks[0].SoldOut)
	s.sell("phone2")
	require.True(t, s.todo().Tasks[0].SoldOut)

	s.hear(events.Read{Kind: events.ReadAntennaDown, Antenna: stockroom})
	require.False(t, s.todo().Tasks[0].NoneInStockroom)
	require.False(t, s.todo().Tasks[0].SoldOut)
}

func TestAnUnpaidItemIsOneTaskUntilItsSaleComes(t *testing.T) {
	s := wholeShop(t)
	s.carry(floor, exit, "phone1", "phone2")
	s.pass(2 * missingAfter)
	s.open(s.archive)
	require.Equal(t, Counts{Unpaid: 2, Refill: 1}, s.todo().Counts)
	require.Equal(t, ShelfName{"s5", "Shelf 5"}, s.todo().Tasks[0].Exit)

	s.sell("phone1")
	require.NoError(t, s.Dismiss(t.Context(), Dismissal{Kind: Missing}))
	require.Equal(t, 1, s.todo().Counts.Unpaid)
	require.NoError(t, s.Dismiss(t.Context(), Dismissal{Kind: Unpaid}))
	s.open(s.archive)
	require.Equal(t, Counts{Refill: 1}, s.todo().Counts)
}

func TestNobodyIsAccusedWhileTheTillIsUnheard(t *testing.T) {
	s := wholeShop(t)
	s.detector.SetSalesHeard(s.moment, false)
	s.carry(floor, exit, "phone1")
	s.pass(time.Hour)
	require.Zero(t, s.todo().Counts.Unpaid)
	s.detector.SetSalesHeard(s.moment, true)
	s.pass(2 * time.Second)
	require.Equal(t, 1, s.todo().Counts.Unpaid)
}

func TestADemoUnitGoesMissingAsOne(t *testing.T) {
	s := wholeShop(t)
	s.stock(display, tablet, "demo")
	s.lift(display, "demo")
	require.Equal(t, []string{"Slate"}, s.held())
	s.pass(missingAfter + time.Second)
	require.Equal(t, []string{"missing 1 tablet at s2"}, s.tasks())
	require.True(t, s.todo().Tasks[0].Demo)
}

func TestNothingIsPlannedForAnExit(t *testing.T) {
	s := wholeShop(t)
	require.ErrorIs(t, s.SetPlan(t.Context(), "s5", []PlanLine{{phone, Target{Quantity: 1}}}), errTakesNoPlan)
}
