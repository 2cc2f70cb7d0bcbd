package shelves

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestStaffSettleACountThatAnOutageLeftUnconfirmed(t *testing.T) {
	s := newShop(t, 1)
	s.stock(1, phone, "A", "B", "C", "D")
	require.NoError(t, s.TakePlan(t.Context(), "s1"))
	s.hear(events.Read{Kind: events.ReadLost})
	require.ErrorContains(t, s.SetCount(t.Context(), "s1", phone, 3), "cannot be seen")
	s.put(1, "A", "B", "C")
	require.True(t, s.firstShelf().Unconfirmed)
	require.Equal(t, 1, s.firstShelf().Stock[0].Unconfirmed)

	require.ErrorContains(t, s.SetCount(t.Context(), "s1", phone, 2), "confirmed more")
	require.ErrorContains(t, s.SetCount(t.Context(), "s1", phone, 5), "not heard of")
	require.NoError(t, s.SetCount(t.Context(), "s1", phone, 3))
	for range 2 {
		require.False(t, s.firstShelf().Unconfirmed)
		require.Empty(t, s.firstShelf().InHand)
		require.Empty(t, s.held())
		require.Equal(t, []string{"refill 1 phone at s1"}, s.tasks())
		s.open(s.archive)
	}
	s.put(1, "D")
	require.Equal(t, 4, s.firstShelf().Quantity)
}

func TestAKioskPreviewsOnlyAShoppersLift(t *testing.T) {
	s := stockedShop(t)
	at := events.Time{Time: s.moment.Wall}
	s.model.Preview([]events.Event{
		{Kind: events.PickedUp, Tag: "phone1", Time: at, Unseen: true},
		{Kind: events.PickedUp, Tag: "cover", Time: at, Restocking: true},
		{Kind: events.PickedUp, Tag: "tablet", Time: at},
	})
	require.Equal(t, []string{"Slate"}, s.held())
}

func TestWhatStaffLiftIsNeitherOnTheKioskNorMissing(t *testing.T) {
	s := stockedShop(t)
	require.NoError(t, s.Restock(t.Context(), "early", "s1", time.Hour))
	s.lift(1, "phone1")
	require.NoError(t, s.Restock(t.Context(), "early", "", 0))
	require.Empty(t, s.held())
	s.pass(2 * missingAfter)
	require.Empty(t, s.tasks())
	require.Equal(t, 2, s.firstShelf().Quantity)
}

func TestEndingRestockingLeavesAColleagues(t *testing.T) {
	s := stockedShop(t)
	require.NoError(t, s.Restock(t.Context(), "early", "s1", time.Hour))
	require.NoError(t, s.Restock(t.Context(), "late", "", time.Hour))
	require.NoError(t, s.Restock(t.Context(), "late", "s1", 0))
	require.Len(t, s.firstShelf().Restockings, 1)
	require.NoError(t, s.Restock(t.Context(), "late", "", 0))
	require.Equal(t, "early", s.firstShelf().Restockings[0].By)
	require.NoError(t, s.Restock(t.Context(), "manager", "", 0))
	require.False(t, s.firstShelf().Restocking)
}

func TestAPlanThatAColleagueHasChangedIsNotOverwritten(t *testing.T) {
	s := stockedShop(t)
	opened := s.firstShelf().PlanVersion
	first := []PlanLine{{phone, Target{Quantity: 2}}}
	second := []PlanLine{{tablet, Target{Quantity: 5}}}
	require.NoError(t, s.replacePlan(t.Context(), "s1", opened, first))
	require.NoError(t, s.replacePlan(t.Context(), "s1", opened, first), "the same plan again is no clash")
	require.ErrorIs(t, s.replacePlan(t.Context(), "s1", opened, second), errPlanChanged)
	require.Equal(t, first, s.firstShelf().Plan())
	require.NoError(t, s.replacePlan(t.Context(), "s1", s.firstShelf().PlanVersion, second))
}
