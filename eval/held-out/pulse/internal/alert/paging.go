package alert

import (
	"fmt"
	"time"
)

const patience = 15 * time.Minute

// onDuty moves down the rota every Monday.
func onDuty(rota []string, now time.Time) int {
	_, week := now.ISOWeek()
	return week % len(rota)
}

// Recipients escalates to one more person for each wait that passes with no acknowledgement.
func Recipients(incident Incident, rota []string, now time.Time) []string {
	if incident.Acknowledged {
		return nil
	}
	people := []string{}
	for step := 0; step <= int(now.Sub(incident.Opened)/patience) && step < len(rota); step++ {
		people = append(people, rota[(onDuty(rota, now)+step)%len(rota)])
	}
	return people
}

// ShortText fits one SMS.
func ShortText(incident Incident, cause error) string {
	text := []rune(fmt.Sprintf("%s is down since %s: %v", incident.Target, incident.Opened.Format("15:04"), cause))
	return string(text[:min(len(text), 160)])
}
