(() => {
"use strict";
const page = JSON.parse(document.getElementById("site:data").textContent);
const queryAll = (selector, parent = document) => [...parent.querySelectorAll(selector)];
{% include "elements.js" %}
{{ player.read_player_script() }}
{% include "roots.js" %}
{% include "storage.js" %}
{% include "live-explorers.js" %}
{% include "explorers.js" %}
{% include "forms.js" %}
{% include "editor.js" %}
{% include "worker-client.js" %}
{% include "exercises.js" %}
{% include "practice.js" %}
{% include "search.js" %}
{% include "layout.js" %}
})();
