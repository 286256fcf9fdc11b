// The templates that a message falls back on when it delivers an alert.

export const ALERT_HEADLINE =
  "{{ alert.dagId }}{% if alert.taskId %}.{{ alert.taskId }}{% endif %}" +
  "{% if alert.taskId and alert.mapIndex >= 0 %}[{{ alert.mapIndex }}]{% endif %} " +
  "{{ {'failure': 'failed', 'retry': 'is up for retry', 'success': 'succeeded', 'deadline': 'missed its deadline'}[alert.event] }}";

export const ALERT_BODY = `${ALERT_HEADLINE}.

Run: {{ run_id }}
Logical date: {{ ts }}
{%- if alert.attempt %}
Attempt: {{ alert.attempt }}
{%- endif %}
{%- if alert.error %}
Error: {{ alert.error.message | truncate(2000) }}
{%- endif %}
{{ 'Log' if alert.taskId else 'Details' }}: {{ ti.log_url }}`;
