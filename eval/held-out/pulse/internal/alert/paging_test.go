package alert

import (
	"testing"
	"time"
)

func TestAnIgnoredIncidentEscalates(t *testing.T) {
	opened := time.Date(2024, 3, 5, 9, 0, 0, 0, time.UTC)
	people := Recipients(Incident{Opened: opened}, []string{"ana", "bo", "cy"}, opened.Add(20*time.Minute))
	if len(people) != 2 {
		t.Fatalf("paged %v", people)
	}
}

func TestAnAcknowledgedIncidentPagesNobody(t *testing.T) {
	if people := Recipients(Incident{Acknowledged: true}, []string{"ana"}, time.Now()); people != nil {
		t.Fatalf("paged %v", people)
	}
}
