interface Player {
  site: string;
  address: string;
}

/** The server's content security policy allows frames from these two sites only. */
export function playerFor(url: string | null): Player | undefined {
  const youtube = /^https?:\/\/(?:(?:www\.|m\.)?youtube\.com\/(?:watch\?v=|shorts\/)|youtu\.be\/)([\w-]{11})/.exec(
    url ?? '',
  );
  if (youtube) {
    const start = /[?&]t=(\d+)/.exec(url ?? '')?.[1] ?? 0;
    return {
      site: 'YouTube',
      address: `https://www.youtube-nocookie.com/embed/${youtube[1]}?autoplay=1&start=${start}`,
    };
  }
  const [, id, key = ''] = /^https?:\/\/vimeo\.com\/(\d+)(?:\/(\w+))?/.exec(url ?? '') ?? [];
  return id ? { site: 'Vimeo', address: `https://player.vimeo.com/video/${id}?autoplay=1&dnt=1&h=${key}` } : undefined;
}

/** A button that turns into the player. Until then, the player's site hears nothing. */
export function playButton({ site, address }: Player, replaces?: Element): HTMLElement {
  const button = document.createElement('button');
  button.className = 'play-embed';
  button.textContent = `Play here, from ${site}`;
  button.addEventListener('click', () => {
    const frame = document.createElement('iframe');
    frame.sandbox.add('allow-scripts', 'allow-same-origin', 'allow-popups', 'allow-presentation');
    // YouTube refuses to play without a referrer.
    Object.assign(frame, { title: `${site} player`, allow: 'autoplay; fullscreen', referrerPolicy: 'strict-origin' });
    frame.src = address;
    replaces?.remove();
    button.replaceWith(frame);
    frame.focus();
  });
  return button;
}

/** The server has turned each embedded player into a link that shows a picture or stands alone. */
export function offerPlayers(root: ParentNode): void {
  for (const link of root.querySelectorAll('a')) {
    const player = playerFor(link.href);
    const standsAlone = !link.parentElement || link.parentElement.textContent.trim() === link.textContent.trim();
    if (player && (standsAlone || link.querySelector('img'))) link.after(playButton(player, link));
  }
}
