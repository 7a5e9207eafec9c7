# Binder's image. repo2docker's own base environments stop at Python 3.14.
FROM python:3.15-slim

# repo2docker passes these two arguments, and Binder runs the server as that user.
ARG NB_USER=jovyan
ARG NB_UID=1000
RUN useradd --create-home --uid ${NB_UID} ${NB_USER}
WORKDIR /home/${NB_USER}
COPY --chown=${NB_UID} . .
RUN pip install --no-cache-dir -r requirements.txt -c constraints.txt --build-constraint constraints.txt
USER ${NB_USER}
